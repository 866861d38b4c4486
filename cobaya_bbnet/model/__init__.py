"""What a model is: its spec, domain, networks, routing, expansion curve and bundle."""
