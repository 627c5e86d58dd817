"""The lab on images and the tangent distance. It has no settings of its own."""
