mod frequencies;
mod graphs;
