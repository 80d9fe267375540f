//! Trains and scores the models that choose configs.

mod about;
pub mod cases;
mod describe;
mod export;
mod folds;
mod grow;
mod known;
pub mod learners;
mod lesson;
mod methods;
pub mod profiles;
mod recognise;
mod rules;
pub mod score;
mod train;

pub use describe::describe;
pub use export::{Language, export};
pub use folds::Unit;
pub use known::SiteNames;
pub use methods::Method;
pub use recognise::Recognition;
pub use rules::slots_of;
pub use train::{Assessment, DEFAULT, Options, Training, assess, default_model, train};
