import "./environments.css";
import { useQuery } from "@tanstack/react-query";
import { ChevronRight, FolderGit2 } from "lucide-react";
import { Link, useLocation, useSearchParams } from "wouter";
import { environmentPath, repositoryDetailsQuery } from "../api/repositories.ts";
import { Badge } from "../ui/Badge.tsx";
import { Problem } from "../ui/Callout.tsx";
import { Section } from "../ui/Section.tsx";
import { useSearch } from "../ui/search.tsx";
import { AddRepository } from "./AddRepository.tsx";
import { Environment } from "./Environment.tsx";

export default function RepositoriesSettings() {
  const [search] = useSearchParams();
  const repo = search.get("repo");
  return repo ? <Environment key={repo} repo={repo} /> : <Repositories />;
}

function Repositories() {
  const { data: repositories = [], error, refetch } = useQuery(repositoryDetailsQuery);
  const [, navigate] = useLocation();
  const { field, found } = useSearch("repositories", repositories, ({ name }) => name);
  return (
    <Section
      title="Repositories"
      about="Each has its own environment and secrets, and can hold results for review. Most need no settings at all."
    >
      <AddRepository onAdded={(name) => navigate(environmentPath(name))} />
      <Problem error={error} retry={refetch} />
      {field}
      {found.length > 0 && (
        <ul className="card rows repositories">
          {found
            .toSorted((a, b) => a.name.localeCompare(b.name))
            .map(({ name, holdForReview }) => (
              <li key={name}>
                <Link href={environmentPath(name)}>
                  <FolderGit2 />
                  <span className="grow">{name}</span>
                  {holdForReview && <Badge>Holds for review</Badge>}
                  <ChevronRight />
                </Link>
              </li>
            ))}
        </ul>
      )}
    </Section>
  );
}
