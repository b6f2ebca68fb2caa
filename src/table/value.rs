//! One cell of a table, and the Rust types that stand for one.

use std::borrow::Cow;

use super::Kind;

#[derive(Debug, Clone, PartialEq, Default)]
pub enum Value<'a> {
    #[default]
    Missing,
    Text(Cow<'a, str>),
    Number(f64),
    Integer(i64),
    Flag(bool),
    List(Cow<'a, [String]>),
}

impl Value<'_> {
    pub fn text(&self) -> &str {
        if let Value::Text(text) = self {
            text
        } else {
            ""
        }
    }

    pub fn number(&self) -> Option<f64> {
        match *self {
            Value::Number(number) => Some(number),
            Value::Integer(integer) => Some(integer as f64),
            _ => None,
        }
    }

    pub fn is_missing(&self) -> bool {
        *self == Value::Missing
    }
}

/// The unrounded form, as in a CSV file.
impl std::fmt::Display for Value<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Value::Missing => Ok(()),
            Value::Text(text) => formatter.write_str(text),
            // Adding zero turns -0 into 0.
            Value::Number(number) => write!(formatter, "{:?}", number + 0.0),
            Value::Integer(integer) => write!(formatter, "{integer}"),
            Value::Flag(flag) => write!(formatter, "{flag}"),
            Value::List(list) => formatter.write_str(&list.join("|")),
        }
    }
}

macro_rules! value_from {
    ($($source:ty => |$value:ident| $body:expr),* $(,)?) => {$(
        impl<'a> From<$source> for Value<'a> {
            fn from($value: $source) -> Self {
                $body
            }
        }
    )*};
}
value_from! {
    Cow<'a, str> => |text| if text.is_empty() { Value::Missing } else { Value::Text(text) },
    &'a str => |text| Cow::Borrowed(text).into(),
    &'a String => |text| text.as_str().into(),
    String => |text| Cow::<str>::Owned(text).into(),
    f64 => |number| if number.is_finite() { Value::Number(number) } else { Value::Missing },
    i64 => |integer| Value::Integer(integer),
    usize => |count| Value::Integer(count as i64),
    bool => |flag| Value::Flag(flag),
    Vec<String> => |list| if list.is_empty() { Value::Missing } else { Value::List(Cow::Owned(list)) },
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Value::Missing, Into::into)
    }
}

/// The type of a field of a [`Record`](super::Record).
///
/// An empty text, an empty list and NaN are stored as null, and null reads as them. A count or a flag that can be
/// missing is an `Option`.
pub trait Cell<'a>: Into<Value<'a>> {
    const KIND: Kind;

    /// `None` if this type cannot hold the value.
    fn read(value: Value<'a>) -> Option<Self>;
}

impl<'a> Cell<'a> for &'a str {
    const KIND: Kind = Kind::Text;

    fn read(value: Value<'a>) -> Option<Self> {
        match value {
            Value::Text(Cow::Borrowed(text)) => Some(text),
            Value::Missing => Some(""),
            _ => None,
        }
    }
}

impl<'a> Cell<'a> for String {
    const KIND: Kind = Kind::Text;

    fn read(value: Value<'a>) -> Option<Self> {
        <&str>::read(value).map(str::to_owned)
    }
}

impl<'a> Cell<'a> for f64 {
    const KIND: Kind = Kind::Number;

    fn read(value: Value<'a>) -> Option<Self> {
        Some(value.number().unwrap_or(f64::NAN))
    }
}

impl<'a> Cell<'a> for i64 {
    const KIND: Kind = Kind::Integer;

    fn read(value: Value<'a>) -> Option<Self> {
        match value {
            Value::Integer(integer) => Some(integer),
            _ => None,
        }
    }
}

impl<'a> Cell<'a> for usize {
    const KIND: Kind = Kind::Integer;

    fn read(value: Value<'a>) -> Option<Self> {
        i64::read(value)?.try_into().ok()
    }
}

impl<'a> Cell<'a> for bool {
    const KIND: Kind = Kind::Flag;

    fn read(value: Value<'a>) -> Option<Self> {
        match value {
            Value::Flag(flag) => Some(flag),
            _ => None,
        }
    }
}

impl<'a> Cell<'a> for Vec<String> {
    const KIND: Kind = Kind::List;

    fn read(value: Value<'a>) -> Option<Self> {
        match value {
            Value::List(list) => Some(list.into_owned()),
            Value::Missing => Some(Vec::new()),
            _ => None,
        }
    }
}

impl<'a, T: Cell<'a>> Cell<'a> for Option<T> {
    const KIND: Kind = T::KIND;

    fn read(value: Value<'a>) -> Option<Self> {
        match value {
            Value::Missing => Some(None),
            value => T::read(value).map(Some),
        }
    }
}
