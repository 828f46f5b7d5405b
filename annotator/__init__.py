"""Find out whether an LLM judge agrees with people, and make it agree more."""
