//! Fetches all-MiniLM-L6-v2 once. This is the only use of the network in the whole program.

use std::env::var_os;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use ureq::tls::{RootCerts, TlsConfig};

use super::{FILES, Fallible};
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::base::spelling::sha256;

const MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";
/// Of `FILES`. Published numbers must not change because the hub's copy did.
const HASHES: [&str; 3] = [
    "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
    "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
    "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
];
const LARGEST_FILE: u64 = 200 << 20;

fn cache() -> Option<PathBuf> {
    let system = || {
        var_os("XDG_CACHE_HOME")
            .or_else(|| var_os("LOCALAPPDATA"))
            .map(PathBuf::from)
            .or_else(|| Some(std::env::home_dir()?.join(".cache")))
    };
    var_os("MIRRORTEST_CACHE")
        .map(PathBuf::from)
        .or_else(|| Some(system()?.join("mirrortest")))
}

pub fn minilm() -> Result<PathBuf> {
    let folder = cache()
        .ok_or_else(|| {
            Error::new("there is no folder to keep the sentence model in")
                .help("set MIRRORTEST_CACHE")
        })?
        .join("all-MiniLM-L6-v2");
    let progress = Progress::start("downloading all-MiniLM-L6-v2 (91 MB)", FILES.len());
    for (file, hash) in FILES
        .into_iter()
        .zip(HASHES)
        .filter(|(file, _)| !folder.join(file).is_file())
    {
        fetch(file, hash, &folder).map_err(|cause| {
            Error::new(format!("cannot download {file} of {MODEL}: {cause}")).help(
                "without a network, give --embeddings a folder that holds the model, or use tfidf",
            )
        })?;
        progress.advance(1);
    }
    Ok(folder)
}

fn fetch(file: &str, hash: &str, folder: &Path) -> Fallible<()> {
    let hub = std::env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".to_owned());
    #[allow(
        deprecated,
        reason = "the other provider is a long C build, and the files are public and checked by hash"
    )]
    let provider = rustls::crypto::ring::default_provider();
    // The system's certificates, since many networks add their own.
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(provider));
    let config = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .timeout_connect(Some(Duration::from_secs(30)))
        .timeout_global(Some(Duration::from_secs(1800)));
    let mut response = config
        .build()
        .new_agent()
        .get(format!(
            "{}/{MODEL}/resolve/main/{file}",
            hub.trim_end_matches('/')
        ))
        .call()?;
    let bytes = response
        .body_mut()
        .with_config()
        .limit(LARGEST_FILE)
        .read_to_vec()?;
    if sha256(&bytes) != hash {
        return Err("its checksum is not the expected one".into());
    }
    std::fs::create_dir_all(folder)?;
    let mut partial = tempfile::NamedTempFile::new_in(folder)?;
    partial.write_all(&bytes)?;
    partial.persist(folder.join(file))?;
    Ok(())
}
