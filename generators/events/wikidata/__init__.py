"""Fresh events from Wikidata's query service, or from any SPARQL endpoint that holds its RDF."""
