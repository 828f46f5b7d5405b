"""The Flask app and its thin views."""
