//! Files and child processes. All code that differs between platforms is in `platform`.

pub mod file;
mod platform;
pub mod process;
pub mod zone;
