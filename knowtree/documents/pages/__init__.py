"""Text that is placed on pages, as in a PDF or a scan, becomes headings, paragraphs and tables."""
