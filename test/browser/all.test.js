// In one process, so that the pages are made and the browsers started only once.
import "./panels.js";
import "./own_code.js";
import "./addresses.js";
import "./wording.js";
import "./details.js";
