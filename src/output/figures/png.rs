//! SVG to PNG, in an embedded font so that every machine gives the same picture.

use std::sync::{Arc, LazyLock};

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::fontdb::Database;
use resvg::usvg::{FontdbResolver, Options, Resolvers, Tree};

use super::canvas::FONT;
use crate::base::error::{Error, Result};
use crate::base::messages::FileFault;

const SHARPNESS: f32 = 2.0;
const TALLEST: f32 = 16_000.0;

fn fonts(with_system_fonts: bool) -> FontdbResolver {
    let mut fonts = Database::new();
    fonts.load_font_source(resvg::usvg::fontdb::Source::Binary(Arc::new(
        dejavu::sans::regular(),
    )));
    if with_system_fonts {
        fonts.load_system_fonts();
    }
    fonts.set_sans_serif_family("DejaVu Sans");
    FontdbResolver::new(move || fonts)
}

fn failed(cause: impl std::fmt::Display) -> Error {
    let cause = cause.to_string();
    Error::new(FileFault::FigureNotDrawn { cause })
}

pub fn from_svg(svg: &str) -> Result<Vec<u8>> {
    static EMBEDDED: LazyLock<FontdbResolver> = LazyLock::new(|| fonts(false));
    static WITH_SYSTEM: LazyLock<FontdbResolver> = LazyLock::new(|| fonts(true));
    // The system's fonts are searched only for scripts that the embedded one lacks.
    let is_covered = svg
        .chars()
        .all(|c| c.is_ascii() || FONT.glyph_index(c).is_some());
    let font: &FontdbResolver = if is_covered { &EMBEDDED } else { &WITH_SYSTEM };
    let tree = Tree::from_str(
        &svg.replacen(super::canvas::FONT_FAMILY, "sans-serif", 1),
        &Options::default(),
        &Resolvers {
            font,
            ..Resolvers::default()
        },
    )
    .map_err(failed)?;
    let scale = SHARPNESS.min(TALLEST / tree.size().height());
    let size = |length: f32| (length * scale).ceil() as u32;
    let mut picture = Pixmap::new(size(tree.size().width()), size(tree.size().height()))
        .ok_or_else(|| failed("it has no size"))?;
    resvg::render(
        &tree,
        Transform::from_scale(scale, scale),
        &mut picture.as_mut(),
    );
    picture.encode_png().map_err(failed)
}
