//! Serves libraries over the Model Context Protocol.
