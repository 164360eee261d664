"""Builds, installs and checks permimp.xlam."""
