//! Where in a reply one row was read.

use std::ops::Range;

/// The places of a reply's passages, which are given one to a line.
pub fn places(reply: &str, passages: &str) -> Vec<Range<usize>> {
    let (mut found, mut from) = (Vec::new(), 0);
    for line in passages
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
    {
        if let Some(start) = reply[from..].find(line) {
            found.push(from + start..from + start + line.len());
            from += start + line.len();
        }
    }
    found
}

/// Of a reply that judges many models, the entry of the one with these names.
pub fn entry(reply: &str, read: &[Range<usize>], names: &[&str]) -> Option<Range<usize>> {
    let whole = read.first()?.start..read.last()?.end;
    let in_json = names
        .iter()
        .find_map(|name| reply[whole.clone()].find(&format!("\"{name}\"")));
    if let Some(at) = in_json {
        return object_around(reply, whole.start + at);
    }
    let mut naming = read
        .iter()
        .filter(|&place| names.iter().any(|name| reply[place.clone()].contains(name)));
    naming.next().filter(|_| naming.next().is_none()).cloned()
}

/// The flat object that has the name as a value, or the member that has it as its key.
fn object_around(reply: &str, at: usize) -> Option<Range<usize>> {
    let after_name = at + 1 + reply[at + 1..].find('"')? + 1;
    let Some(value) = reply[after_name..].trim_start().strip_prefix(':') else {
        let object = reply[..at].rfind('{')?..at + reply[at..].find('}')? + 1;
        let is_flat = !reply[object.start..at].contains('}');
        return Some(if is_flat { object } else { at..after_name });
    };
    let length = if value.trim_start().starts_with('{') {
        value.find('}')? + 1
    } else {
        value.find([',', '}'])?
    };
    Some(at..reply.len() - value.len() + length)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry_of<'a>(reply: &'a str, name: &str) -> &'a str {
        &reply[entry(reply, &places(reply, reply), &[name]).unwrap()]
    }

    #[test]
    fn a_ballot_is_narrowed_to_the_entry_of_one_model() {
        let listed = r#"[{"model":"Ash Mini","score":3},{"model":"Ash","score":7}]"#;
        assert_eq!(entry_of(listed, "Ash"), r#"{"model":"Ash","score":7}"#);
        assert_eq!(entry_of(r#"{"Elm": 2, "Ash": 7}"#, "Ash"), r#""Ash": 7"#);
        assert_eq!(
            entry_of(r#"{"Ash": {"wit": 7}, "Elm": {}}"#, "Ash"),
            r#""Ash": {"wit": 7}"#
        );
        assert_eq!(entry_of("Elm: 2\nAsh: 7", "Ash"), "Ash: 7");
    }
}
