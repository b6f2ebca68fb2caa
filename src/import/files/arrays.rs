//! Arrow's arrays as the text of cells, or as JSON where they hold structs or maps.

use arrow::array::timezone::Tz;
use arrow::array::{Array, ArrayRef, AsArray, StructArray};
use arrow::compute::cast;
use arrow::datatypes::{DataType, FieldRef};
use arrow::error::ArrowError;
use arrow::util::display::{ArrayFormatter, FormatOptions};
use serde_json::{Map, Value};

use super::block::Coded;

type Result<T> = std::result::Result<T, ArrowError>;

/// What a list of any kind holds.
fn item_field(data_type: &DataType) -> Option<&FieldRef> {
    match data_type {
        DataType::List(item)
        | DataType::LargeList(item)
        | DataType::ListView(item)
        | DataType::LargeListView(item)
        | DataType::FixedSizeList(item, _) => Some(item),
        _ => None,
    }
}

/// Whether it has named parts at any depth.
pub fn is_nested(data_type: &DataType) -> bool {
    matches!(data_type, DataType::Struct(_) | DataType::Map(..))
        || item_field(data_type).is_some_and(|item| is_nested(item.data_type()))
}

/// The same values, in one type for each kind of content.
fn plain(array: &ArrayRef) -> Result<ArrayRef> {
    if let Some(item) = item_field(array.data_type()) {
        return cast(array, &DataType::LargeList(item.clone()));
    }
    match array.data_type() {
        DataType::Dictionary(_, values) => plain(&cast(array, values)?),
        DataType::Binary | DataType::BinaryView | DataType::FixedSizeBinary(_) => {
            cast(array, &DataType::LargeBinary)
        }
        // A name such as "tzlocal()" means something only to its writer. The instant is kept in UTC.
        DataType::Timestamp(unit, Some(zone)) if zone.parse::<Tz>().is_err() => {
            cast(array, &DataType::Timestamp(*unit, None))
        }
        _ => Ok(array.clone()),
    }
}

/// Gives `take` each row's place and text. Numbers have every digit, so that they read back the same.
fn each_text(array: &ArrayRef, mut take: impl FnMut(usize, &str)) -> Result<()> {
    let array = plain(array)?;
    let options = FormatOptions::default();
    let (lists, bytes) = (array.as_list_opt::<i64>(), array.as_binary_opt::<i64>());
    if let Some(lists) = lists {
        for (row, list) in lists.iter().enumerate() {
            match list {
                Some(list) => take(row, &Value::from(texts(&list)?).to_string()),
                None => take(row, ""),
            }
        }
        return Ok(());
    }
    let formatter = ArrayFormatter::try_new(&array, &options)?;
    let mut text = String::new();
    for row in 0..array.len() {
        text.clear();
        // Impala and older Spark do not mark their strings as such. Other bytes print as hexadecimal.
        match bytes.map(|bytes| str::from_utf8(bytes.value(row))) {
            Some(Ok(string)) if array.is_valid(row) => text.push_str(string),
            _ => formatter.value(row).write(&mut text)?,
        }
        take(row, &text);
    }
    Ok(())
}

pub fn texts(array: &ArrayRef) -> Result<Vec<String>> {
    let mut texts = Vec::with_capacity(array.len());
    each_text(array, |_, text| texts.push(text.to_owned()))?;
    Ok(texts)
}

pub fn coded_type(values: DataType) -> DataType {
    DataType::Dictionary(Box::new(DataType::UInt32), Box::new(values))
}

/// A column's texts, each once where its type allows.
pub fn coded(array: &ArrayRef) -> Result<Coded> {
    if let Some(flags) = array.as_boolean_opt() {
        let codes = flags.iter().map(|flag| flag.map_or(2, u32::from)).collect();
        return Ok(Coded {
            texts: ["false", "true", ""].map(str::to_owned).into(),
            codes,
        });
    }
    let has_few_values = array.data_type().is_numeric() || array.data_type().is_string();
    let packed = has_few_values.then(|| cast(array, &coded_type(array.data_type().clone())).ok());
    let array = packed.flatten().unwrap_or_else(|| array.clone());
    // The keys of a dictionary without values are all null, and cannot be normalised.
    let Some(dictionary) = array
        .as_any_dictionary_opt()
        .filter(|dictionary| !dictionary.values().is_empty())
    else {
        return Ok(Coded {
            texts: texts(&array)?,
            codes: (0..array.len() as u32).collect(),
        });
    };
    let mut texts = texts(dictionary.values())?;
    let keys = dictionary.normalized_keys().into_iter();
    let mut codes: Vec<u32> = keys.map(|key| key as u32).collect();
    if let Some(nulls) = array.nulls().filter(|nulls| nulls.null_count() > 0) {
        for (code, _) in codes
            .iter_mut()
            .zip(nulls)
            .filter(|(_, is_valid)| !is_valid)
        {
            *code = texts.len() as u32;
        }
        texts.push(String::new());
    }
    Ok(Coded { texts, codes })
}

/// How much a dictionary's long texts would take if each row had its own copy.
pub fn long_text_bytes(array: &ArrayRef) -> u64 {
    const LONG: usize = 256;
    let Some(dictionary) = array.as_any_dictionary_opt() else {
        return 0;
    };
    let Ok(values) = cast(dictionary.values(), &DataType::LargeUtf8) else {
        return 0;
    };
    let lengths: Vec<usize> = values.as_string::<i64>().offsets().lengths().collect();
    if lengths.iter().all(|&length| length < LONG) {
        return 0;
    }
    let used = dictionary
        .normalized_keys()
        .into_iter()
        .enumerate()
        .filter(|&(row, _)| array.is_valid(row));
    used.map(|(_, key)| lengths[key])
        .filter(|&length| length >= LONG)
        .map(|length| length as u64)
        .sum()
}

/// Each row as the JSON that it could have been written from.
pub fn values(array: &ArrayRef) -> Result<Vec<Value>> {
    let array = plain(array)?;
    let mut values: Vec<Value> = match array.data_type() {
        DataType::Struct(_) => objects(array.as_struct())?,
        DataType::Map(..) => array.as_map().iter().map(map).collect::<Result<_>>()?,
        DataType::LargeList(_) => {
            let lists = array.as_list::<i64>().iter();
            lists.map(list).collect::<Result<_>>()?
        }
        // NaN and infinity are no JSON, and stay text.
        other if other.is_numeric() || *other == DataType::Boolean => texts(&array)?
            .into_iter()
            .map(|text| text.parse().unwrap_or(Value::String(text)))
            .collect(),
        _ => texts(&array)?.into_iter().map(Value::String).collect(),
    };
    if let Some(nulls) = array.logical_nulls() {
        for row in (0..array.len()).filter(|&row| nulls.is_null(row)) {
            values[row] = Value::Null;
        }
    }
    Ok(values)
}

/// A struct has every field that any of its rows has, so a null field is one that this row lacks.
fn objects(structs: &StructArray) -> Result<Vec<Value>> {
    let mut objects = vec![Map::new(); structs.len()];
    for (field, column) in structs.fields().iter().zip(structs.columns()) {
        for (object, value) in objects.iter_mut().zip(values(column)?) {
            if !value.is_null() {
                object.insert(field.name().clone(), value);
            }
        }
    }
    Ok(objects.into_iter().map(Value::Object).collect())
}

fn map(entries: Option<StructArray>) -> Result<Value> {
    let Some(entries) = entries else {
        return Ok(Value::Null);
    };
    let keys = texts(entries.column(0))?.into_iter();
    Ok(keys.zip(values(entries.column(1))?).collect())
}

fn list(items: Option<ArrayRef>) -> Result<Value> {
    items.map_or(Ok(Value::Null), |items| values(&items).map(Value::Array))
}
