//! The whole plugin, clicked and typed into, with the audio engine running behind it.

mod app;
mod editing;
mod experiment;
mod hosting;
mod layers;
mod measuring;
mod monitoring;
mod panels;
mod panics;
mod rooms;
mod scene;
mod studio;
mod study;
