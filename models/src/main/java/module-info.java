/** Network builders, weight importers and conversions. */
@SuppressWarnings("module") // The modules that share the internals are built after this one.
module ai.rondo.models {
  requires transitive ai.rondo.provider;
  requires com.google.gson;
  requires ai.rondo.ops;

  exports ai.rondo.models;
}
