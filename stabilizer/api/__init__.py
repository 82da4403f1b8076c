"""The public calls and classes. They check and unwrap arguments, and leave the work to the pipeline."""
