"""The agent's routes to the candidates, and what can be measured along them."""
