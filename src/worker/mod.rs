//! What the function does with one invocation's events.

mod batch;
mod event;
#[cfg(test)]
mod tests;

#[cfg(test)]
pub(crate) use batch::Reply;
pub(crate) use batch::Worker;
pub(crate) use event::Scope;
