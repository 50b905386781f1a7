//! Rules that an uploader, an analyst or the platform team relies on.

mod alerts;
mod cures;
mod damage;
mod defaults;
mod faults;
mod feeds;
mod folders;
mod formats;
mod hashes;
mod leaks;
mod masks;
mod mirror;
mod overview;
mod partitions;
mod receipts;
mod records;
mod requests;
mod safety;
mod scanner_version;
mod settings;
mod shapes;
mod sums;
mod tables;
mod typed;
mod upgrade;
mod workbooks;
