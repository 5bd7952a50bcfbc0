"""The one trainer that every family shares."""
