/** Needed only on the module path. */
module com.example.forecast {
  requires ai.rondo.provider;
}
