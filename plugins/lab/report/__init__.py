"""The inspector: one decision as a page that needs nothing else.

`facts` gathers what it shows, `inspector` puts that into page.html, and page.js draws it, with
the help of page.scores.js, page.weights.js and page.map.js.
"""
