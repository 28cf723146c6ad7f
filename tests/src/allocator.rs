use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::audio::is_on_audio_thread;

/// A global allocator that keeps count.
pub struct Counting {
    pub bytes_in_use: AtomicUsize,
    /// Allocations and frees within the plugin's real-time calls.
    pub real_time_calls: AtomicUsize,
}

impl Counting {
    pub const fn new() -> Self {
        Self { bytes_in_use: AtomicUsize::new(0), real_time_calls: AtomicUsize::new(0) }
    }
}

impl Default for Counting {
    fn default() -> Self {
        Self::new()
    }
}

// SAFETY: it only counts, and leaves the work to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.real_time_calls.fetch_add(is_on_audio_thread().into(), Relaxed);
        self.bytes_in_use.fetch_add(layout.size(), Relaxed);
        // SAFETY: as the caller promised.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        self.real_time_calls.fetch_add(is_on_audio_thread().into(), Relaxed);
        self.bytes_in_use.fetch_sub(layout.size(), Relaxed);
        // SAFETY: as the caller promised.
        unsafe { System.dealloc(memory, layout) }
    }
}
