"""The surface on which the user draws and the model learns."""
