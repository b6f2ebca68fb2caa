//! Frames in and out, as Arrow C streams.

use std::sync::Arc;

use arrow::array::{RecordBatch, RecordBatchIterator, RecordBatchReader};
use arrow::datatypes::{Field, Schema};
use arrow::error::ArrowError;
use arrow::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};
use arrow::ipc::writer::StreamWriter;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::table::{Table, bridge};

const CAPSULE: &std::ffi::CStr = c"arrow_array_stream";

fn unusable(cause: ArrowError) -> PyErr {
    PyValueError::new_err(format!("the frame cannot be passed through Arrow: {cause}"))
}

/// A frame as the bytes of an Arrow file, so that it is read and hashed as any file is.
pub struct Incoming(pub Vec<u8>);

fn to_bytes(batches: RecordBatchStreamReader) -> Result<Vec<u8>, ArrowError> {
    let mut writer = StreamWriter::try_new(Vec::new(), &batches.schema())?;
    for batch in batches {
        writer.write(&batch?)?;
    }
    writer.into_inner()
}

impl FromPyObject<'_, '_> for Incoming {
    type Error = PyErr;

    fn extract(capsule: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let stream = capsule
            .cast::<PyCapsule>()?
            .pointer_checked(Some(CAPSULE))?;
        // SAFETY: a capsule of this name holds an ArrowArrayStream. It is moved out, and the capsule's is marked as released.
        let batches = unsafe { RecordBatchStreamReader::from_raw(stream.as_ptr().cast()) };
        batches.and_then(to_bytes).map(Self).map_err(unusable)
    }
}

#[pyclass(frozen, name = "Stream")]
pub struct Outgoing(RecordBatch);

impl Outgoing {
    pub fn of(table: &Table) -> PyResult<Self> {
        let fields = table.fields().iter();
        let schema = fields
            .clone()
            .map(|field| Field::new(&*field.name, bridge::written_type(field.kind), true));
        let arrays = fields
            .zip(table.columns())
            .map(|(field, cells)| bridge::to_arrow(cells, field.kind, 0..table.len()));
        RecordBatch::try_new(
            Arc::new(Schema::new(Vec::from_iter(schema))),
            arrays.collect(),
        )
        .map(Self)
        .map_err(unusable)
    }
}

#[pymethods]
impl Outgoing {
    #[pyo3(signature = (requested_schema=None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        // The protocol lets a producer keep to its own schema.
        drop(requested_schema);
        let batches = RecordBatchIterator::new([Ok(self.0.clone())], self.0.schema());
        PyCapsule::new_with_value(py, FFI_ArrowArrayStream::new(Box::new(batches)), CAPSULE)
    }
}
