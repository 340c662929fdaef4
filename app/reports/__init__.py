"""Results as a person reads them: tables for the terminal, and pages with plots."""
