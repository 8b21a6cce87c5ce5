/** Tables and time series from files; batches, epochs and forecasts. */
@SuppressWarnings({
  "module", // The modules that share the internals are built after this one.
  "requires-automatic" // The text decoder has no module descriptor.
})
module ai.rondo.data {
  requires transitive ai.rondo.models;
  requires com.google.gson;
  requires guessencoding;
  requires org.apache.commons.csv;

  exports ai.rondo.data;
  exports ai.rondo.internal.csv to
      ai.rondo.cli;
  exports ai.rondo.internal.table to
      ai.rondo.cli;
}
