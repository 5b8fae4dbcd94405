"""The interface of a task, and what can be asked of a trained model."""
