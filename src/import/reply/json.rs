//! JSON as models write it.
//!
//! Values stay text, exactly as written, so no repair can turn `3-4` into 3. Repeated keys are all kept, so that a
//! contradiction can be seen. A value that the text cuts short is dropped.

use crate::base::spelling::keyword;
use crate::import::limits;

#[derive(Debug, Clone, PartialEq)]
pub enum Node {
    /// A string, number, `true`, `null` or bare word.
    Scalar(String),
    List(Vec<Node>),
    Object {
        fields: Vec<(String, Node)>,
        is_closed: bool,
    },
}

impl Node {
    pub fn object(fields: Vec<(String, Node)>) -> Self {
        Node::Object {
            fields,
            is_closed: true,
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let Node::Scalar(text) = self {
            Some(text)
        } else {
            None
        }
    }

    pub fn fields(&self) -> &[(String, Node)] {
        if let Node::Object { fields, .. } = self {
            fields
        } else {
            &[]
        }
    }

    /// The values of the fields with one of these keys, in any letter case.
    pub fn all<'a>(&'a self, keys: &'a [&str]) -> impl Iterator<Item = &'a Node> {
        self.fields()
            .iter()
            .filter(|(key, _)| keys.contains(&keyword(key).as_str()))
            .map(|(_, value)| value)
    }

    /// The text under the first of `keys` that has one.
    pub fn field(&self, keys: &[&str]) -> Option<&str> {
        keys.iter().find_map(|key| self.text_under(key))
    }

    fn text_under(&self, key: &str) -> Option<&str> {
        self.fields()
            .iter()
            .filter(|(name, _)| keyword(name) == key)
            .find_map(|(_, value)| value.text())
    }
}

/// How far the text strayed from JSON.
#[derive(Debug, Clone, Copy, Default)]
pub struct Damage {
    pub is_repaired: bool,
    pub is_cut_off: bool,
}

pub struct Parsed {
    pub node: Node,
    /// In bytes.
    pub length: usize,
    pub damage: Damage,
}

/// The value at the start of `text`.
pub fn parse_start(text: &str) -> Option<Parsed> {
    let mut parser = Parser {
        rest: text,
        is_cut_off: false,
    };
    let node = parser.value(0).ok()??;
    let length = text.len() - parser.rest.len();
    let is_repaired = serde_json::from_str::<serde::de::IgnoredAny>(&text[..length]).is_err();
    let damage = Damage {
        is_repaired,
        is_cut_off: parser.is_cut_off,
    };
    Some(Parsed {
        node,
        length,
        damage,
    })
}

/// The value, if `text` is one complete value and nothing else.
pub fn parse_whole(text: &str) -> Option<Node> {
    let Parsed {
        node,
        length,
        damage,
    } = parse_start(text)?;
    (text[length..].trim().is_empty() && !damage.is_cut_off).then_some(node)
}

struct Parser<'a> {
    rest: &'a str,
    is_cut_off: bool,
}

/// The text is not JSON, even loosely.
struct NotJson;

fn closing_quotes(opening: char) -> Option<&'static [char]> {
    match opening {
        '"' => Some(&['"']),
        '\'' => Some(&['\'']),
        '“' | '”' | '„' => Some(&['”', '“']),
        '‘' | '’' => Some(&['’']),
        _ => None,
    }
}

impl Parser<'_> {
    /// The next character that is not space or a comment. `None` at the end of the text or of its code fence.
    fn peek(&mut self) -> Option<char> {
        loop {
            self.rest = self.rest.trim_start();
            let end = match self.rest {
                rest if rest.starts_with("//") || rest.starts_with("# ") => "\n",
                rest if rest.starts_with("/*") => "*/",
                _ => break,
            };
            self.rest = self.rest.split_once(end).map_or("", |(_, after)| after);
        }
        if self.rest.is_empty() || self.rest.starts_with("```") {
            self.is_cut_off = true;
            return None;
        }
        self.rest.chars().next()
    }

    fn eat(&mut self, wanted: char) -> bool {
        let is_next = self.peek() == Some(wanted);
        if is_next {
            self.rest = &self.rest[wanted.len_utf8()..];
        }
        is_next
    }

    /// `None` where the text ends before the value does.
    fn value(&mut self, depth: usize) -> Result<Option<Node>, NotJson> {
        match self.peek() {
            _ if depth > limits::NESTING => Err(NotJson),
            None => Ok(None),
            Some('{') => self.object(depth).map(Some),
            Some('[') => self.list(depth).map(Some),
            Some(_) => Ok(self.scalar(&[',', '}', ']', '\n'])?.map(Node::Scalar)),
        }
    }

    fn object(&mut self, depth: usize) -> Result<Node, NotJson> {
        self.eat('{');
        let mut fields = Vec::new();
        while !self.eat('}') {
            let key = if self.is_cut_off {
                None
            } else {
                self.scalar(&[':', ',', '}', '\n'])?
            };
            if !self.eat(':') && !self.is_cut_off {
                return Err(NotJson);
            }
            fields.extend(key.zip(self.value(depth + 1)?));
            self.eat(',');
            if self.is_cut_off {
                return Ok(Node::Object {
                    fields,
                    is_closed: false,
                });
            }
        }
        Ok(Node::object(fields))
    }

    fn list(&mut self, depth: usize) -> Result<Node, NotJson> {
        self.eat('[');
        let mut items = Vec::new();
        while !self.eat(']') && !self.is_cut_off {
            items.extend(self.value(depth + 1)?);
            self.eat(',');
        }
        Ok(Node::List(items))
    }

    fn scalar(&mut self, ends: &[char]) -> Result<Option<String>, NotJson> {
        let opening = self.rest.chars().next().ok_or(NotJson)?;
        if let Some(closing) = closing_quotes(opening) {
            self.rest = &self.rest[opening.len_utf8()..];
            return Ok(self.quoted(closing));
        }
        let Some((length, end)) = end_of_word(self.rest, ends) else {
            (self.rest, self.is_cut_off) = ("", true);
            return Ok(None);
        };
        let (word, after) = self.rest.split_at(length);
        // In `"a": 7,5` the comma is a decimal mark, and the 7 alone would be a wrong number.
        let splits_number = end == ','
            && ends.contains(&']')
            && word.ends_with(|c: char| c.is_ascii_digit())
            && after[1..].trim_end().chars().all(|c| c.is_ascii_digit())
            && after.trim_end().len() > 1;
        if word.trim().is_empty() || matches!(end, '{' | '[') || splits_number {
            return Err(NotJson);
        }
        self.rest = after;
        Ok(Some(word.trim().to_owned()))
    }

    fn quoted(&mut self, closing: &[char]) -> Option<String> {
        let mut text = String::new();
        let mut characters = self.rest.chars();
        while let Some(c) = characters.next() {
            let after = characters.as_str();
            if closing.contains(&c) && may_follow_string(after) {
                self.rest = after;
                return Some(text);
            }
            if c != '\\' {
                text.push(c);
                continue;
            }
            match unescape(after) {
                Some((length, unescaped)) => {
                    text += &unescaped;
                    characters = after[length..].chars();
                }
                None => text.extend(characters.next()),
            }
        }
        (self.rest, self.is_cut_off) = ("", true);
        None
    }
}

/// Where a bare word ends, and the character that ends it.
fn end_of_word(text: &str, ends: &[char]) -> Option<(usize, char)> {
    text.char_indices().find(|&(at, c)| {
        let starts_comment = text[at..].starts_with("//") || text[at..].starts_with("/*");
        ends.contains(&c) || matches!(c, '{' | '[' | '"') || starts_comment
    })
}

/// A quote in the middle of a sentence is one that the model forgot to escape.
fn may_follow_string(text: &str) -> bool {
    let next = text.trim_start_matches([' ', '\t']).chars().next();
    next.is_none_or(|next| matches!(next, ',' | ':' | '}' | ']' | '\n' | '\r' | '/'))
}

/// The length and the meaning of the escape that follows a backslash.
fn unescape(text: &str) -> Option<(usize, String)> {
    // serde_json knows every escape, surrogate pairs included.
    let lengths: &[usize] = if text.starts_with('u') {
        &[5, 11]
    } else {
        &[1]
    };
    for &length in lengths {
        let quoted = format!("\"\\{}\"", text.get(..length)?);
        if let Ok(unescaped) = serde_json::from_str(&quoted) {
            return Some((length, unescaped));
        }
    }
    None
}
