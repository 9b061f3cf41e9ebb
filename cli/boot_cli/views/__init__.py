"""This package lays out the commands' results for a terminal."""
