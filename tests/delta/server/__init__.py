"""A loopback Statement Execution API on Apache Spark and open-source Delta Lake."""
