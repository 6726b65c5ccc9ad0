"""A study from its plan to its report: the one place that joins the workers and the statistics."""
