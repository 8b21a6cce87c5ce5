package ai.rondo.internal.weights;

import ai.rondo.error.InvalidDataException;
import com.google.gson.Strictness;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Parses the JSON table of contents of a safetensors file. */
final class SafetensorsHeader {
  private static final int MAX_NUMBERS = 32;

  /** Where one tensor is: {@code [begin, end)}, in bytes after the header. */
  record Entry(String name, String dtype, List<Long> shape, long begin, long end) {}

  private final JsonReader json;
  private final Map<String, Entry> entries = new TreeMap<>();
  private final Map<String, String> metadata = new LinkedHashMap<>();

  /** Parses a header, and checks that its tensors lie apart within the data that follows. */
  SafetensorsHeader(String text, long dataBytes) {
    json = new JsonReader(new StringReader(text));
    json.setStrictness(Strictness.STRICT);
    try {
      readAll();
    } catch (IOException | IllegalStateException | NumberFormatException e) {
      throw new InvalidDataException(
          "its header is not the JSON that the format asks for, at " + json.getPath(), e);
    }
    checkRanges(dataBytes);
  }

  Map<String, Entry> entries() {
    return entries;
  }

  Map<String, String> metadata() {
    return metadata;
  }

  private void readAll() throws IOException {
    json.beginObject();
    while (json.hasNext()) {
      String name = json.nextName();
      if (name.equals("__metadata__")) {
        readMetadata();
      } else if (entries.put(name, readEntry(name)) != null) {
        throw new InvalidDataException("\"" + name + "\" is listed twice");
      }
    }
    json.endObject();
    if (json.peek() != JsonToken.END_DOCUMENT) {
      throw new InvalidDataException("its header goes on after the table of tensors");
    }
  }

  private void readMetadata() throws IOException {
    if (json.peek() == JsonToken.NULL) {
      json.nextNull();
      return;
    }
    json.beginObject();
    while (json.hasNext()) {
      metadata.put(json.nextName(), json.nextString());
    }
    json.endObject();
  }

  private Entry readEntry(String name) throws IOException {
    String dtype = null;
    List<Long> shape = null;
    List<Long> offsets = List.of();
    json.beginObject();
    while (json.hasNext()) {
      switch (json.nextName()) {
        case "dtype" -> dtype = json.nextString();
        case "shape" -> shape = readNumbers(name);
        case "data_offsets" -> offsets = readNumbers(name);
        default -> json.skipValue();
      }
    }
    json.endObject();
    if (dtype == null || shape == null || offsets.size() != 2) {
      throw new InvalidDataException(
          "\"" + name + "\" is incomplete, expected a dtype, a shape and two data_offsets");
    }
    return new Entry(name, dtype, shape, offsets.get(0), offsets.get(1));
  }

  private List<Long> readNumbers(String name) throws IOException {
    List<Long> numbers = new ArrayList<>();
    json.beginArray();
    while (json.hasNext()) {
      if (numbers.size() == MAX_NUMBERS) {
        throw new InvalidDataException(
            "\"" + name + "\" has a list of more than " + MAX_NUMBERS + " numbers");
      }
      numbers.add(json.nextLong());
    }
    json.endArray();
    return numbers;
  }

  /** Shared bytes would let a small file ask for any amount of memory. */
  private void checkRanges(long dataBytes) {
    List<Entry> inOrder = new ArrayList<>(entries.values());
    inOrder.sort(Comparator.comparingLong(Entry::begin).thenComparingLong(Entry::end));
    long free = 0;
    for (Entry entry : inOrder) {
      if (entry.begin() < free || entry.end() < entry.begin() || entry.end() > dataBytes) {
        throw new InvalidDataException(
            "\""
                + entry.name()
                + "\" is at bytes "
                + entry.begin()
                + " to "
                + entry.end()
                + " of the data, expected a range within "
                + free
                + " to "
                + dataBytes);
      }
      free = entry.end();
    }
  }
}
