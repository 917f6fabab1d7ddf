"""Dataflow over the ops that must come in an order. A protocol is an automaton, run along every path."""
