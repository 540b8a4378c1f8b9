mod arithmetic;
mod facts;
mod programs;
mod refusals;
mod yardstick;
