"""What is not measured: shared shocks, common factors, the diffuse background and twins."""
