"""What both twins share: parameters, checks, messages, records and the saved format."""
