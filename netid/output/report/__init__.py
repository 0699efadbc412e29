"""Reports: HTML files that hold their data, their scripts and their chart library.

``network``, ``diagnosis`` and ``contrast`` each gather what one kind of page shows. ``pages/`` has the
markup and the style, and ``scripts/`` what runs in the browser.
"""
