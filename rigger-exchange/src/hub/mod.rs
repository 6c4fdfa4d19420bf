//! A project's hub: a folder of Markdown that the record reads from and writes to.

mod base;
mod check;
mod documents;
mod export;
mod export_documents;
mod file;
mod folder;
mod import;
mod intake;
mod render;
mod upkeep;
mod written;

pub(crate) use base::{Agreed, save_base};
pub use check::{Behind, HubState, Inspection, Note};
pub use check::{inspect, new_wishes};
pub use documents::sources;
pub(crate) use documents::{Loose, files_below, save_document_base};
pub use export::{Export, Exported, ExportedAll, export, export_all};
pub use folder::own_dir;
pub(crate) use folder::{Folder, all_dirs};
pub use import::{HubImport, import};
pub use rigger_domain::hub::Imported;
pub(crate) use upkeep::{DIARIES, generated_files};
pub use upkeep::{Upkeep, keep_up, rewrite, write_diary};
pub use written::Written;
