server:
  # No tool of Capy's needs a capability of the client.
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400
  # It needs a tool that changes the list. clients.test.mjs saves a library instead.
  - server-stateless:sep-2575-server-sends-tools-list-changed-on-subscription
