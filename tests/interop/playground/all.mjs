// All the tests in one process, so that they share a browser.

import "./editing.mjs";
import "./output.mjs";
import "./server.mjs";
