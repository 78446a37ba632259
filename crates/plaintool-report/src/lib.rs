//! Diagnostics, terminal text and HTML pages for plaintool's reports.
