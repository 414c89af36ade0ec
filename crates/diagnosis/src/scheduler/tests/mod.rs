mod pytorch_table;
mod scheduling;
mod sharing;
