/** Network builders, weight importers and conversions. */
// The modules that share the internals are built after this one, and two libraries are plain jars.
@SuppressWarnings({"module", "requires-automatic"})
module ai.rondo.models {
  requires transitive ai.rondo.provider;
  requires com.google.gson;
  requires io.jhdf;
  requires org.apache.commons.lang3;
  requires org.slf4j;
  requires pickle;
  requires ai.rondo.ops;

  exports ai.rondo.models;
}
