<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>ai.rondo</groupId>
    <artifactId>rondo-parent</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>rondo-native</artifactId>
  <name>Rondo native kernels</name>
  <description>Optional native kernels, which need only to be on the class path.</description>

  <properties>
    <javadoc.hidden>none</javadoc.hidden>
    <module.name>ai.rondo.nativekernels</module.name>
    <!-- Empty for this machine's architecture, or "all" for x86-64 and aarch64. -->
    <native.variants></native.variants>
  </properties>

  <dependencies>
    <dependency>
      <groupId>ai.rondo</groupId>
      <artifactId>rondo-ops</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <!-- This module has no public API, so its Javadoc shows the internals. -->
        <plugin>
          <artifactId>maven-javadoc-plugin</artifactId>
          <version>3.12.0</version>
          <configuration>
            <additionalOptions>
              <option>--show-packages=all</option>
            </additionalOptions>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <!-- The script says so, and goes on, if it finds no C compiler or no kernels for the system. -->
    <profile>
      <id>libraries</id>
      <activation>
        <os>
          <family>unix</family>
        </os>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <version>3.5.0</version>
            <executions>
              <execution>
                <id>compile-kernels</id>
                <phase>process-classes</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <executable>sh</executable>
                  <commandlineArgs>build "${project.build.outputDirectory}" ${native.variants}</commandlineArgs>
                  <environmentVariables>
                    <JAVA_HOME>${java.home}</JAVA_HOME>
                  </environmentVariables>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
