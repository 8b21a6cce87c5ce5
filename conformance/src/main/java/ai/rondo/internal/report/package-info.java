/** Text for reports, in which a name from an untrusted model stays plain text. */
@NullMarked
package ai.rondo.internal.report;

import org.jspecify.annotations.NullMarked;
