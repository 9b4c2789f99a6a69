"""What the course's notebooks import. Figures and models load only when their modules are asked for."""
