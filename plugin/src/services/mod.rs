pub mod analysis;
pub mod tracker;
pub mod worker;
