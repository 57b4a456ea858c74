"""The joint model: the true network follows a latent space model, and is reported with error."""
