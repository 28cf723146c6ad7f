//! The file dialog of Windows and macOS. The editor's window owns it, so it stays in front of that
//! window and goes when it goes.

use std::sync::Arc;

use super::{FileJob, FileQuestion, Purpose};
use crate::instance::Instance;

/// Returns at once. The dialog waits on a thread of its own, so the host's is free meanwhile.
pub fn ask(job: &FileJob, instance: &Instance) {
    let mut dialog = rfd::FileDialog::new().set_title(job.title);
    if let Some(owner) = &*instance.dialog.owner.lock() {
        dialog = dialog.set_parent(owner);
    }
    if let Some(folder) = &*instance.dialog.folder.lock() {
        dialog = dialog.set_directory(folder);
    }
    let (job, asker) = (job.clone(), instance.this.clone());
    let wait = move || {
        let choice = match job.purpose {
            Purpose::Open { endings } => dialog
                .add_filter(endings.join(", "), endings)
                .add_filter("All files", &["*"])
                .pick_file(),
            Purpose::Save { suggested_name } => dialog.set_file_name(suggested_name).save_file(),
        };
        let Some(instance) = asker.upgrade() else { return };
        // The editor may have closed meanwhile, or be asking for another file by now.
        let is_this = |question: FileQuestion| Arc::ptr_eq(&question.job.action, &job.action);
        if instance.dialog.question().is_some_and(is_this) {
            match choice {
                Some(path) => instance.dialog.choose(path, &instance),
                None => instance.dialog.cancel(),
            }
            instance.live.repaint.request_repaint();
        }
    };
    keep_library_loaded();
    if let Err(error) = std::thread::Builder::new().name("earprint-dialog".into()).spawn(wait) {
        instance.dialog.cancel();
        instance.tell(Err(error.into()));
    }
}

/// The dialog's thread ends a moment after its window, and cannot be waited for, since it needs
/// the host's thread to do so. Its code must still be there.
#[cfg(windows)]
fn keep_library_loaded() {
    use windows_sys::Win32::System::LibraryLoader::{
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_PIN, GetModuleHandleExW,
    };
    let flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN;
    let mut library = std::ptr::null_mut();
    // SAFETY: with the first flag the name is any address within the library, and is not read.
    unsafe { GetModuleHandleExW(flags, keep_library_loaded as *const u16, &mut library) };
}

/// The dialog's thread ends a moment after its window, and cannot be waited for, since it needs
/// the host's thread to do so. Its code must still be there.
#[cfg(target_os = "macos")]
fn keep_library_loaded() {
    // SAFETY: `dladdr` fills the struct, of plain pointers, if it succeeds. The library that it
    // names is already loaded, so opening it runs nothing.
    unsafe {
        let mut library: libc::Dl_info = std::mem::zeroed();
        if libc::dladdr(keep_library_loaded as *const _, &mut library) != 0 {
            libc::dlopen(library.dli_fname, libc::RTLD_LAZY | libc::RTLD_NODELETE);
        }
    }
}
