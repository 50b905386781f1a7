//! Tests of the built program and of the template that deploys it, in one binary because linking is
//! slow.

mod command_line;
mod layout;
mod template;
