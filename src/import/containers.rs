//! Documents that hold many records: evaluation logs, batch results, chats and data frames.

use serde_json::{Map, Value, json};

use super::chats::{Chats, is_message};
use super::files::Record;
use super::files::records::{cell, flatten_arrays};

pub fn unpack(file: &str, records: Vec<Record>, chats: &mut Chats) -> Vec<Record> {
    let dialogue = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    let mut records = flatten_arrays(records);
    let first = records
        .first()
        .and_then(|record| record.value().ok())
        .unwrap_or_default();
    // A bare list of messages is one conversation.
    if is_message(&first) && first.get("from").is_none() && first.get("dialogue").is_none() {
        let messages: Vec<Value> = records
            .iter()
            .filter_map(|record| record.value().ok())
            .collect();
        records = vec![Record::new(1, None, &json!({"messages": messages}))];
    } else if contents(&first, dialogue, records.len() == 1, &mut Chats::default()).is_none() {
        return records;
    }
    let is_alone = records.len() == 1;
    let expand = |(record, number): (Record, usize)| {
        let dialogue = if is_alone {
            dialogue.to_owned()
        } else {
            format!("{dialogue}/{number}")
        };
        match record
            .value()
            .ok()
            .and_then(|value| contents(&value, &dialogue, is_alone, chats))
        {
            Some(values) => values
                .iter()
                .zip(1..)
                .map(|(value, place)| Record::new(record.line, Some(place), value))
                .collect(),
            None => vec![record],
        }
    };
    records.into_iter().zip(1..).flat_map(expand).collect()
}

fn contents(
    document: &Value,
    dialogue: &str,
    is_alone: bool,
    chats: &mut Chats,
) -> Option<Vec<Value>> {
    let object = document.as_object()?;
    if document["eval"]["model"].is_string() {
        let samples = document["samples"].as_array().into_iter().flatten();
        return Some(
            samples
                .map(|sample| inspect_sample(sample, &document["eval"]))
                .collect(),
        );
    }
    if let Some(results) = document["results"]["results"].as_array() {
        return Some(results.iter().map(promptfoo_result).collect());
    }
    if [
        "probe",
        "custom_id",
        "response",
        "choices",
        "candidates",
        "stop_reason",
        "output",
    ]
    .iter()
    .any(|key| object.contains_key(*key))
    {
        return None;
    }
    let messages = |key: &str| {
        document[key]
            .as_array()
            .filter(|list| list.first().is_none_or(is_message))
    };
    if let Some(messages) = ["messages", "conversation", "conversations", "turns"]
        .into_iter()
        .find_map(messages)
    {
        return Some(chats.turns(messages, document, dialogue));
    }
    if !is_alone {
        return None;
    }
    let mut lists = object
        .values()
        .filter_map(Value::as_array)
        .filter(|list| list.first().is_some_and(Value::is_object));
    match (lists.next(), lists.next()) {
        (Some(only), None) if only.iter().any(|inner| inner.get("messages").is_some()) => {
            let turns = only.iter().zip(1..).filter_map(|(inner, number)| {
                contents(inner, &format!("{dialogue}/{number}"), false, chats)
            });
            Some(turns.flatten().collect())
        }
        (Some(only), None) => Some(only.clone()),
        (None, _) => data_frame(object),
        _ => None,
    }
}

/// The study's own fields (probe, target, ...) are looked for where each tool lets its user put metadata.
fn with_context<'a>(places: impl IntoIterator<Item = &'a Value>, own: Value) -> Value {
    let mut record = own.as_object().cloned().unwrap_or_default();
    let context = places.into_iter().filter_map(Value::as_object).flatten();
    record.extend(
        context
            .filter(|(key, _)| !matches!(key.as_str(), "text" | "response"))
            .map(|(key, value)| (key.clone(), value.clone())),
    );
    record.into()
}

fn inspect_sample(sample: &Value, run: &Value) -> Value {
    let mut response = sample["output"].as_object().cloned().unwrap_or_default();
    response.extend(
        sample
            .get("error")
            .filter(|error| !error.is_null())
            .map(|error| ("error".to_owned(), error.clone())),
    );
    let own = json!({"model": run["model"], "id": sample["id"], "pass": sample["epoch"], "response": response});
    with_context([&run["metadata"], &sample["metadata"]], own)
}

fn promptfoo_result(result: &Value) -> Value {
    let provider = &result["provider"];
    let model = [&provider["label"], &provider["id"], provider]
        .into_iter()
        .filter_map(Value::as_str)
        .find(|name| !name.is_empty());
    // `error` also reports a failed assertion, so it means a failed call only when nothing came back.
    let response =
        match result["response"]["output"].is_null() && result["response"]["error"].is_null() {
            true => json!({"error": result["error"].as_str().unwrap_or("no output")}),
            false => result["response"].clone(),
        };
    let own = json!({"model": model, "id": result["id"], "response": response});
    with_context(
        [
            &result["vars"],
            &result["testCase"]["metadata"],
            &result["metadata"],
        ],
        own,
    )
}

/// pandas' `to_json` in its default and `split` forms, and an object of equally long columns.
fn data_frame(object: &Map<String, Value>) -> Option<Vec<Value>> {
    if let (Some(Value::Array(names)), Some(Value::Array(rows))) =
        (object.get("columns"), object.get("data"))
    {
        let row = |row: &Value| {
            names
                .iter()
                .map(|name| cell(name).into_owned())
                .zip(row.as_array().cloned().unwrap_or_default())
                .collect()
        };
        return Some(rows.iter().map(row).collect());
    }
    let by_name = |pick: &dyn Fn(&Value) -> Value| -> Value {
        object
            .iter()
            .map(|(name, column)| (name.clone(), pick(column)))
            .collect()
    };
    match object.values().next()? {
        Value::Array(first)
            if object.values().all(|column| {
                column
                    .as_array()
                    .is_some_and(|column| column.len() == first.len())
            }) =>
        {
            Some(
                (0..first.len())
                    .map(|row| by_name(&|column| column[row].clone()))
                    .collect(),
            )
        }
        Value::Object(first)
            if object.values().all(Value::is_object)
                && first.keys().all(|key| key.parse::<u64>().is_ok()) =>
        {
            Some(
                first
                    .keys()
                    .map(|row| by_name(&|column| column[row].clone()))
                    .collect(),
            )
        }
        _ => None,
    }
}
