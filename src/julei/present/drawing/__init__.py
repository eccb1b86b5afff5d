"""The geometry and colours that the figures and the report share."""
